"""Monitors (监测方案): saved searches, and the alerts that they raise."""
