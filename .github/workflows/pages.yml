# Publishes the explorer. In the repository's settings, choose GitHub Actions as the source of Pages.
name: Publish the explorer

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - run: |
          pip install .
          npm install --no-save --prefix runtime pyodide@314
          pip download --dest runtime --no-deps --only-binary :all: --python-version 3.14 \
              --platform pyemscripten_2026_0_wasm32 numpy z3-solver
          mixbias explore --export site --runtime runtime
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
