model: ../../tiny-bert
revision: 3f4e996914956a48
description: Random-weights
