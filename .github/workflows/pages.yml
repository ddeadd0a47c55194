name: Website

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04  # it has Chrome
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: pipx install uv
      - name: Build both languages, and check every link
        run: uv run --group website website/build.py
      - name: Drive it in a browser
        run: |
          command -v google-chrome  # without a browser the tests would skip
          GPULAB_WEBSITE=_site uv run --group website --group browser pytest tests/website -m slow
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _site

  publish:
    if: github.event_name != 'pull_request' && github.ref == 'refs/heads/main'
    needs: build
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
