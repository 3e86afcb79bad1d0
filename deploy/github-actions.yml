# Copy to .github/workflows/soakd.yml. It expects `start` and `url` under [app] in soakd.toml, and the repository
# variable SOAKD_IMAGE to name an image built from soakd's Dockerfile, with the app's dependencies added.
name: soakd

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  # Trails, screenshots and page text are uploaded only if the repository variable SOAKD_KEEP_EVIDENCE is "true".
  KEEP_EVIDENCE: ${{ vars.SOAKD_KEEP_EVIDENCE }}

jobs:
  soak:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    container:
      image: ${{ vars.SOAKD_IMAGE }}
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
      - run: npm ci && npm run build
      - run: soakd run --ci --for 10m --seed "$GITHUB_RUN_NUMBER" --shard ${{ matrix.shard }}/4
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: summary-${{ matrix.shard }}
          path: .soakd/ci/shareable.json
          include-hidden-files: true
      - if: always() && env.KEEP_EVIDENCE == 'true'
        uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: .soakd
          include-hidden-files: true
          retention-days: 7

  merge:
    if: always() && vars.SOAKD_KEEP_EVIDENCE == 'true'
    needs: soak
    runs-on: ubuntu-24.04
    container:
      image: ${{ vars.SOAKD_IMAGE }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: artifacts
      - run: soakd merge artifacts --markdown "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: report
          path: |
            .soakd/reports
            .soakd/candidates
          include-hidden-files: true
          retention-days: 7
