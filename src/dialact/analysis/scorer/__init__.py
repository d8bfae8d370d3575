"""The trained scorer that reads a conversation's acts for links and follow-ups."""
