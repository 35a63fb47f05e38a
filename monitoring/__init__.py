"""A team's watch: monitors, their flags, alerts and briefings."""
