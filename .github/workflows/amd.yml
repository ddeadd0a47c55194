name: AMD GPU

# Started by hand only: a self-hosted machine must never run a stranger's pull request.
on:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  hardware:
    runs-on: [self-hosted, linux, amd-gpu]
    timeout-minutes: 120
    env:
      GPULAB_TARGET: amd  # with no usable GPU this fails, and does not fall back to the emulator
    steps:
      - uses: actions/checkout@v4
        with:
          clean: false  # keeps the ROCm environment between runs
      - name: Run every notebook, test and benchmark
        shell: bash
        run: |
          rm -f results/hardware-report.md
          source ./activate-rocm.sh
          test -n "${GPULAB_ENVIRONMENT-}"
          python scripts/hardware_report.py
      - if: always()
        run: cat results/hardware-report.md >> "$GITHUB_STEP_SUMMARY"
