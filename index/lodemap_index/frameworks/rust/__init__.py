"""Frameworks for Rust."""

SIGNS = {"axum": "axum", "clients": "axum axum_test reqwest"}
