"""What the models over (head, modifier) phrases share."""
