# Checks a pull request's plan, comments on how it changed, and runs the tests in it.
#
# Set two variables of the repository: SNUG_REPOSITORY, as OWNER/NAME, and SNUG_COMMIT, the version
# of snug with which your signer compiles. A pull request can edit this file, so require a review
# for .github/.
name: sandbox

on: pull_request

permissions: {}

jobs:
  check:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    outputs:
      comment: ${{ steps.check.outputs.comment }}
    steps:
      - name: Fetch snug
        uses: actions/checkout@v4
        with:
          repository: ${{ vars.SNUG_REPOSITORY }}
          ref: ${{ vars.SNUG_COMMIT }}
          path: snug
          persist-credentials: false

      - name: Install snug
        working-directory: snug
        run: |
          make deps
          make -j"$(nproc)"
          sudo make install
          sudo /usr/local/bin/snugc fix apparmor -w

      - name: Fetch the pull request and its base
        uses: actions/checkout@v4
        with:
          path: project
          fetch-depth: 0
          persist-credentials: false

      # The script and the trusted keys are the base branch's. Of the pull request, only what is in
      # the sandbox runs.
      - name: Check the plan, and run the tests in it
        id: check
        working-directory: project
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          script=$(git show "$BASE:./ci")
          comment=$RUNNER_TEMP/comment.md
          status=0
          sh -c "$script" ./ci "$BASE" >"$comment" || status=$?
          cat "$comment" >>"$GITHUB_STEP_SUMMARY"
          # A comment can have 65,536 characters. What matters most comes first in it.
          echo "comment=$(head -c 60000 "$comment" | base64 -w0)" >>"$GITHUB_OUTPUT"
          if [ "$status" = 2 ]; then
            echo '::warning::The sandbox gets wider. Ask for a second review.'
          else
            exit "$status"
          fi

  # This job has the token that can write, and runs nothing of the pull request's. A fork gets no
  # such token, so its review stands in the job's summary alone.
  comment:
    needs: check
    if: >-
      !cancelled() && needs.check.outputs.comment != '' &&
      github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    permissions:
      pull-requests: write
    steps:
      - name: Comment
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NUMBER: ${{ github.event.pull_request.number }}
          COMMENT: ${{ needs.check.outputs.comment }}
        run: echo "$COMMENT" | base64 -d | gh pr comment "$NUMBER" --body-file -
