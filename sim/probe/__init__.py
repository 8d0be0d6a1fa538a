"""The same test on a user's own server. It knows no server by name: all that it learns, it sees from outside."""
