model: ../../vectors/en_core_web_lg.bin
revision: 6e900d557aba9a0a2f628a4c2266dcab748419a030b1dd9a8bb26e483640bb66
description: The static vectors of spaCy's en_core_web_lg 3.5.0
parameters: 154247100
