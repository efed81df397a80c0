"""What every running service needs: logs, metrics, backoff and priority."""
