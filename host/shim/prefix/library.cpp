// Replaces each source file of Google Benchmark's libraries: the SDK's header needs none. bench-cc knows those
// libraries by this text.
[[gnu::used]] static const char library_marker[] = "_ZN9benchmark22RunSpecifiedBenchmarksEv";
