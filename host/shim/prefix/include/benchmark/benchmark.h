/* For a build's search only: bench-cc puts the SDK's header first. */
