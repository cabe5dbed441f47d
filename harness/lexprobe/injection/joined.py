"""Joined."""


def joined_steps(): ...
