"""Ways to reach people: webhooks, group bots and e-mail. They know nothing of monitors."""
