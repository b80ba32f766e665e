"""The Practise screen."""
