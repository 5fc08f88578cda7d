"""Frameworks for PHP."""

SIGNS = {
    "laravel.application": "Illuminate *routes/web.php *routes/api.php",
    "laravel.views": "*.blade.php",
}
