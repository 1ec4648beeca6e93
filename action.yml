name: startbench
description: Gate a pull request on start-up time, keep the history, and publish it as a site.

inputs:
  mode:
    description: check (gate against a base), record (add to the history) or publish (the site).
    default: check
  command:
    description: The command whose start is measured. It runs without a shell.
  options:
    description: More options for startbench, split at white space, such as --budget 120.
  max:
    description: For check, the largest slowdown that passes.
    default: 2%
  base:
    description: For check, the git revision to measure against. By default, the event's own.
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
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/install.sh"'
    - id: startbench
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/main.sh"'
      env:
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_MAX: ${{ inputs.max }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_UNDECIDED: ${{ inputs.undecided }}
        INPUT_REFERENCE: ${{ inputs.reference }}
        INPUT_SCENARIOS: ${{ inputs.scenarios }}
        INPUT_HISTORY_BRANCH: ${{ inputs.history-branch }}
        INPUT_TITLE: ${{ inputs.title }}
    - if: inputs.mode == 'publish' && inputs.deploy == 'true'
      uses: actions/upload-pages-artifact@v4
      with:
        path: ${{ steps.startbench.outputs.site }}
    - id: deploy
      if: inputs.mode == 'publish' && inputs.deploy == 'true'
      uses: actions/deploy-pages@v4
