"""Frameworks for Ruby."""

SIGNS = {
    "rails.application": "Rails ActionController ApplicationController ActiveRecord",
    "rails.records": "ActiveRecord ApplicationRecord",
    "rails.views": "*app/views/* *app/components/*.erb",
}
