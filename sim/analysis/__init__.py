"""What a trace shows. Nothing here runs the model, so it all works on a real run too."""
