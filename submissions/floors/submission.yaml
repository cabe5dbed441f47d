model: none
revision: none
