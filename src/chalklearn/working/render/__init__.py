"""One renderer for each format. Import only the one you need: some load heavy libraries."""
