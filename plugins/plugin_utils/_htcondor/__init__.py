"""An HTCondor pool: its package, its configuration and its users."""
