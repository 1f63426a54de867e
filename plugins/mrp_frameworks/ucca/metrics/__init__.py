"""The two UCCA metrics: that of mtool and that of SemEval-2019 Task 1."""
