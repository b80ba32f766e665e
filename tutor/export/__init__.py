"""Documents, workbooks and quizzes."""
