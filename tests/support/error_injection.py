"""Injection of exceptions into methods."""


def inject_error(monkeypatch, target_class, method_name, predicate, error):
    """Make a method raise `error` whenever `predicate` is true of its positional arguments."""
    original_method = getattr(target_class, method_name)

    def failing_method(self, *arguments):
        if predicate(*arguments):
            raise error
        return original_method(self, *arguments)

    monkeypatch.setattr(target_class, method_name, failing_method)
