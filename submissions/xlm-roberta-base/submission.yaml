model: FacebookAI/xlm-roberta-base
revision: e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
