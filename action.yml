name: successor compare
description: Compare two programs, or two revisions of one, and write the verdict to the job summary
branding:
  icon: check-circle
  color: green

inputs:
  args:
    description: The arguments of `successor compare`, quoted as for a shell. Nothing in them is expanded
    required: true
  working-directory:
    description: The folder to run in
    default: .
  artifact:
    description: The name of the artifact with the evidence. Empty uploads none
    default: successor-evidence
  version:
    description: The release to install. By default, the version of this action
    default: ""
  sha256:
    description: The archive's SHA-256. By default, the one in the release's SHA256SUMS
    default: ""
  release-url:
    description: The address of the folder with the archive. By default, that of this action's release
    default: ""

outputs:
  verdict:
    description: The verdict's code, such as LOCAL_ADVANTAGE. Empty after an error
    value: ${{ steps.compare.outputs.verdict }}
  exit-code:
    description: The exit status of `successor compare`
    value: ${{ steps.compare.outputs.exit-code }}
  evidence:
    description: The folder with the report, the signed result and any failing input
    value: ${{ steps.compare.outputs.evidence }}

runs:
  using: composite
  steps:
    - id: compare
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_SHA256: ${{ inputs.sha256 }}
        INPUT_RELEASE_URL: ${{ inputs.release-url }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action.bash"
    - if: ${{ !cancelled() && inputs.artifact != '' && steps.compare.outputs.evidence != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.compare.outputs.evidence }}
