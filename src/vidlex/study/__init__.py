"""Parameters, the notebook runner, and what the stages store."""
