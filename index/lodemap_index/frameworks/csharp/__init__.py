"""Frameworks for C#. A project may import their namespaces in its manifest, and so in no code."""

_ASP_NET = "AspNetCore WebApplication ControllerBase IEndpointRouteBuilder"
SIGNS = {
    "clients": f"{_ASP_NET} HttpClient",
    "razor": f"{_ASP_NET} ComponentBase PageModel",
    "routes": _ASP_NET,
    "xaml": "InitializeComponent Avalonia INotifyPropertyChanged ObservableObject Window",
}
