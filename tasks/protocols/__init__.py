"""The protocols that several families share: their metrics, default methods and judges."""
