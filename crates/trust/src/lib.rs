//! What an agent may do: the dial, requests, budgets and refusals.
