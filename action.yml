name: bench-host
description: Measures a change beside its base, fails on a regression, and reports it with its cause.
inputs:
  command:
    description: "`diff` builds two revisions; `run` measures plugins that earlier steps built"
    default: diff
  base:
    description: The revision for `diff` (default HEAD^1), or the `--against` of `run` (default none)
    default: ""
  config:
    description: The config file. `run` requires one
    default: ""
  arguments:
    description: More arguments for the command, one a line
    default: ""
  working-directory:
    description: The directory in which the command runs
    default: .
  install:
    description: "`false` uses the bench-host on PATH"
    default: "true"
  plugins:
    description: The bundled plugins to install, as `none`, `all` or names joined by semicolons
    default: none
  comment:
    description: "`true` keeps the report in one comment on the pull request; needs `pull-requests: write`"
    default: "false"
  comment-key:
    description: Tells apart the comments of several jobs
    default: default
  comment-author:
    description: The login of the token's user. No other user's comment is updated
    default: github-actions[bot]
  token:
    description: The token that writes the comment
    default: ${{ github.token }}
outputs:
  status:
    description: The exit status of bench-host
    value: ${{ steps.measure.outputs.status }}
  markdown:
    description: The path of the report in Markdown
    value: ${{ steps.measure.outputs.markdown }}
  json:
    description: The path of the JSON document; empty if no run was reported
    value: ${{ steps.measure.outputs.json }}
runs:
  using: composite
  # Inputs reach the scripts only as environment variables, so no shell parses them.
  steps:
    - if: ${{ inputs.install != 'false' }}
      shell: bash
      env:
        INPUT_PLUGINS: ${{ inputs.plugins }}
      run: '"$GITHUB_ACTION_PATH/tools/action/install"'
    - id: measure
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      run: '"$GITHUB_ACTION_PATH/tools/action/measure"'
    - if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request.number && steps.measure.outputs.markdown }}
      shell: bash
      env:
        INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        INPUT_COMMENT_AUTHOR: ${{ inputs.comment-author }}
        INPUT_TOKEN: ${{ inputs.token }}
        PULL_REQUEST_NUMBER: ${{ github.event.pull_request.number }}
        MARKDOWN_PATH: ${{ steps.measure.outputs.markdown }}
      run: '"$GITHUB_ACTION_PATH/tools/action/comment"'
