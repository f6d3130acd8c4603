name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  nox:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11"]
        session: [tests, oldest, lint, ports, package, docs, audit, faults]
        include:
          - { python: "3.12", session: tests }
          - { python: "3.13", session: tests }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: pip install nox uv
      - run: nox -s ${{ matrix.session }}
