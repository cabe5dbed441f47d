model: ../../vectors/skipgram.bin
revision: ad3dbb688d96bdbe9fc009a2eb78b7ccb045c21e8ee3297bb092eccffac9d5b6
description: Skip-gram, 2 epochs on 65 million words of Wikipedia
minor: true
