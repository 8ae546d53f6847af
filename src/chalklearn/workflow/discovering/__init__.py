"""Knowledge discovery: from a table to a short list of findings that hold."""
