"""The pages of the practice app. `local` serves them to one student on their own computer."""
