from tests.support.routes import routes

SHOP = {
    "shop/main.ts": """\
import { NestFactory } from "@nestjs/core";
import { RequestMethod, VersioningType } from "@nestjs/common";
import { registerAs } from "@nestjs/config";
registerAs("app", () => ({ prefix: process.env.PREFIX || "api" }));
async function start(config) {
  const app = await NestFactory.create(Shop);
  app.setGlobalPrefix(config.get("app.prefix"), {
    exclude: [{ path: "health", method: RequestMethod.GET }],
  });
  app.enableVersioning({ type: VersioningType.URI, defaultVersion: "1" });
  await app.listen(80);
}
""",
    "shop/books.ts": """\
import { Controller, Delete, Get, Module, UseGuards, Version, VERSION_NEUTRAL } from "@nestjs/common";
import { RouterModule } from "@nestjs/core";
export class Owner {}
class Listing {
  @Get() list() {}
}
@Controller("books")
export class Books extends Listing {
  @Get(":isbn") show() {}
  @Version(["2", "3"])
  @UseGuards(Owner)
  @Delete(":isbn")
  drop() {}
}
@Controller({ path: "health", version: VERSION_NEUTRAL })
export class Health {
  @Get() check() {}
}
@Controller()
class Stats {
  @Get("sales") sales() {}
}
@Module({ controllers: [Stats] })
class StatsModule {}
RouterModule.register([{ path: "admin", children: [{ path: "stats", module: StatsModule }] }]);
""",
    "shop/decoy.ts": 'import { Controller, Get } from "other";\n@Controller("no") class No { @Get() no() {} }\n',
    "blog/main.ts": """\
import { NestFactory } from "@nestjs/core";
import { Controller, Post } from "@nestjs/common";
@Controller("posts") class Posts { @Post() add() {} }
NestFactory.create(Blog).then((app) => app.listen(80));
""",
    "test/drop.spec.ts": 'import request from "supertest";\n'
    'it("drops", () => request(server).delete("/api/v2/books/1"));\n',
    "test/show.spec.ts": 'import * as request from "supertest";\n'
    'it("shows", () => request(server).get("/api/v1/books/1"));\n',
}


def test_paths_have_their_application_s_prefix_a_version_and_their_module_s_path(project):
    project.write(SHOP)
    assert routes(project) == {
        "GET /api/v1/books": "Listing.list",
        "GET /api/v1/books/{isbn}": "Books.show",
        "DELETE /api/v2/books/{isbn}": "Books.drop",
        "DELETE /api/v3/books/{isbn}": "Books.drop",
        "GET /health": "Health.check",
        "GET /api/v1/admin/stats/sales": "Stats.sales",
        "POST /posts": "Posts.add",
    }


def test_a_request_uses_its_handler_and_is_selected_by_its_guard(project):
    project.write(SHOP)
    assert project.uses("Books.show") == ["test/show.spec.ts:2"]
    assert "test/drop.spec.ts" in project.ask("impact", targets=["Owner"])
