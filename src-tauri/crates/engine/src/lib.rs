//! The loop that joins the parts, and the socket server.
