"""A stand-in for Code Puppy's settings."""


def get_current_session_name() -> str:
    return "a-session"
