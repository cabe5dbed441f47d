"""SemEval-2018 Task 9, hypernym discovery."""
