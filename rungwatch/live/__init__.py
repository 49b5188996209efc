"""Watching and recording live: alerts, the event log, studies and the dashboard."""
