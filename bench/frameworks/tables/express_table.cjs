// Write the router's stack of an Express 4 or 5 application, or of NestJS on Express.
//
//     ROUTE_TABLE=TABLE.json node --require ./express_table.cjs server.js
//
// Run it in the application's top folder. It writes the table when the application is about to
// listen, and exits. Express keeps only wrappers of handlers, so the rows name none.

const fs = require("node:fs");
const http = require("node:http");
const express = require(require.resolve("express", { paths: [process.cwd()] }));

const routerMethods = express.Router.route ? express.Router : express.Router.prototype;
const stackOf = (app) => (app._router ?? app.router).stack;
const pathsOf = (path) => [path].flat(Infinity).map(String);
const isPath = (first) => typeof [first].flat(Infinity)[0] !== "function";

// The code that passes a declaration on, and so does not count as having made it.
const FRAMEWORK = /\/node_modules\/(express|router|@nestjs\/(platform-express|core\/adapters))\//;

function isDeclaredByLibrary() {
  const frames = new Error().stack.split("\n").filter((line) => /:\d+:\d+/.test(line));
  const caller = frames.find((line) => !FRAMEWORK.test(line) && !line.includes(__filename));
  return caller.includes("/node_modules/") && !caller.includes("/@nestjs/core/router/");
}

function after(object, name, note) {
  const original = object[name];
  object[name] = function (...given) {
    const result = original.apply(this, given);
    note(this, given, result);
    return result;
  };
}

// A layer keeps its mount path only as a matcher, and a mounted application only in a closure.
Error.stackTraceLimit = 50;
after(routerMethods, "route", (_router, _given, route) => {
  route.isLibrary = isDeclaredByLibrary();
});
after(routerMethods, "use", (router, [first]) => {
  for (const layer of router.stack) layer.mounts ??= isPath(first) ? pathsOf(first) : ["/"];
});
after(express.application, "use", (app, given) => {
  const mounted = given.flat(Infinity).filter((each) => each.handle && each.set);
  for (const layer of stackOf(app)) {
    if (layer.name === "mounted_app") layer.app ??= mounted.shift();
  }
});

function* rows(stack, prefix) {
  for (const { route, mounts, app, handle, name } of stack) {
    if (route) {
      for (const path of pathsOf(route.path)) {
        for (const method of Object.keys(route.methods)) {
          const verb = method === "_all" ? "ANY" : method.toUpperCase();
          const slash = /^[/*]/.test(path) || !prefix ? "" : "/";
          yield [verb, prefix + slash + path, "", route.isLibrary ? "library" : ""];
        }
      }
      continue;
    }
    for (const mount of mounts) {
      const path = prefix + mount.replace(/\/$/, "");
      if (app || handle.stack) yield* rows(app ? stackOf(app) : handle.stack, path);
      else if (name === "serveStatic") yield ["ANY", `${path}/*`, "", "library"];
    }
  }
}

http.Server.prototype.listen = function () {
  const [app] = this.listeners("request");
  fs.writeFileSync(process.env.ROUTE_TABLE, JSON.stringify([...rows(stackOf(app), "")]));
  process.exit(0);
};
