package sqlrelay.config.control;

/** How often an instance's HTTP listeners have answered with one status code. */
public record HttpStatus(int code, long responses) {}
