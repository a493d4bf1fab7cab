"""What each tab of the page shows. They import only what a browser's Python has."""
