from lexprobe.cli import main

main()
