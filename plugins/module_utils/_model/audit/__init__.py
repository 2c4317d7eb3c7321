"""What an audit can find, and how hosts are compared."""
