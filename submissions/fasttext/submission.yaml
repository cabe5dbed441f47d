model: ../../vectors/fasttext.bin
revision: a3aa2383c6b59304f5232508a9c1a37bbc172ffda6df115a25fa946b3f147bd2
description: fastText, 1 epoch on 16 million words of Wikipedia
minor: true
