from gpulab.cli.app import main

main()
