"""Whether answers stay right for minutes on end, while processes are killed."""
