"""The course server: the practice app, with sign-in, assignments and staff pages added."""
