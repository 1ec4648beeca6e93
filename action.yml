name: startbench
description: Gate a pull request on start-up time, keep the history, and publish it as a site.

inputs:
  mode:
    description: check (gate against a base), record (add to the history) or publish (the site).
    default: check
  command:
    description: The command whose start is measured. It runs without a shell. By default, the commands of [tool.startbench] in pyproject.toml.
  options:
    description: More options for startbench, split at white space, such as --budget 120.
  max:
    description: For check, the largest slowdown that passes. By default, the max of [tool.startbench], or 2%.
  base:
    description: For check, the git revision to measure against. By default, the event's own, or else the base of [tool.startbench].
  build:
    description: For check, a command that builds a checkout, passed as --build.
  undecided:
    description: For check, whether an undecided gate with estimates under the limit should pass or fail.
    default: pass
  reference:
    description: For record, the fixed command that the history's trend is a ratio to.
    default: python3 -c pass
  scenarios:
    description: For record, scenarios for startbench run in place of a command.
  history-branch:
    description: For record and publish, the branch that holds the results.
    default: startbench-history
  title:
    description: For publish, the page's heading.
    default: Start-up time
  deploy:
    description: For publish, whether to deploy the site to GitHub Pages (true or false).
    default: "true"
  token:
    description: For fetching from origin and pushing the history, if the checkout kept no credentials.
    default: ${{ github.token }}
  cache:
    description: Whether to keep the built startbench in the repository's cache (true or false).
    default: "true"

outputs:
  verdict:
    description: From check, one of pass, regression, undecided and error.
    value: ${{ steps.startbench.outputs.verdict }}
  result:
    description: From check and record, the path of the result.
    value: ${{ steps.startbench.outputs.result }}
  site:
    description: From publish, the folder that holds index.html.
    value: ${{ steps.startbench.outputs.site }}
  url:
    description: From publish, the address of the deployed site.
    value: ${{ steps.deploy.outputs.page_url }}

runs:
  using: composite
  steps:
    - id: locate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/locate.sh"'
      env:
        INPUT_MODE: ${{ inputs.mode }}
    - if: inputs.cache == 'true' && steps.locate.outputs.present != 'true'
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        key: ${{ steps.locate.outputs.key }}
        path: ${{ steps.locate.outputs.folder }}
    - id: install
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/install.sh"'
      env:
        INPUT_MODE: ${{ inputs.mode }}
        STARTBENCH_INSTALLATION: ${{ steps.locate.outputs.folder }}
    # Saved here, since a job that the gate fails would save nothing at its end.
    - if: inputs.cache == 'true' && steps.install.outputs.save == 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        key: ${{ steps.locate.outputs.key }}
        path: ${{ steps.locate.outputs.folder }}
    - id: fetch
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/fetch.sh"'
      env:
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_MAX: ${{ inputs.max }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_HISTORY_BRANCH: ${{ inputs.history-branch }}
        INPUT_TOKEN: ${{ inputs.token }}
    - id: startbench
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/main.sh"'
      env:
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_MAX: ${{ inputs.max }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_UNDECIDED: ${{ inputs.undecided }}
        INPUT_REFERENCE: ${{ inputs.reference }}
        INPUT_SCENARIOS: ${{ inputs.scenarios }}
        INPUT_HISTORY_BRANCH: ${{ inputs.history-branch }}
        INPUT_TITLE: ${{ inputs.title }}
        STARTBENCH_INSTALLATION: ${{ steps.locate.outputs.folder }}
        STARTBENCH_FETCHED: ${{ steps.fetch.outputs.commit }}
    - id: store
      if: ${{ !cancelled() && steps.startbench.outputs.store == 'true' }}
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/store.sh" "$RESULT"'
      env:
        INPUT_HISTORY_BRANCH: ${{ inputs.history-branch }}
        INPUT_TOKEN: ${{ inputs.token }}
        RESULT: ${{ steps.startbench.outputs.result }}
    - if: inputs.mode == 'publish' && inputs.deploy == 'true'
      uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
      with:
        name: ${{ steps.startbench.outputs.artifact }}
        path: ${{ steps.startbench.outputs.site }}
    - id: deploy
      if: inputs.mode == 'publish' && inputs.deploy == 'true'
      uses: actions/deploy-pages@368f82528645a54fb793d4d04e342629a3f51346 # v5.0.1
      with:
        artifact_name: ${{ steps.startbench.outputs.artifact }}
