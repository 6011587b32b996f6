import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { DockerComposeEnvironment, GenericContainer, Network, Wait } from "testcontainers";

function server(port, page, image = "box") {
  return new GenericContainer(image)
    .withCopyContentToContainer([{ content: page, target: "/tmp/index.html" }])
    .withCommand(["sh", "-c", `echo ready; exec httpd -f -p ${port} -h /tmp`])
    .withExposedPorts(port);
}

async function pageOf(container, port) {
  const response = await fetch(`http://${container.getHost()}:${container.getMappedPort(port)}/`);
  return response.text();
}

test("a pulled image answers on its mapped port, twice in a row and after a restart", async () => {
  for (const page of ["one", "two"]) {
    const container = await server(80, page, "localhost:5000/web:1").withWaitStrategy(Wait.forHttp("/", 80)).start();
    assert.equal(await pageOf(container, 80), page);
    await container.restart();
    assert.equal(await pageOf(container, 80), page);
    await container.stop();
  }
});

test("the usual wait, a fixed port and exec", async () => {
  const container = await server(8000, "fixed").withName("fixed").withExposedPorts({ container: 8000, host: 9000 }).start();
  assert.equal(container.getMappedPort(8000), 9000);
  assert.equal(await pageOf(container, 8000), "fixed");
  const { stdout, exitCode } = await container.exec(["sh", "-c", "echo said; exit 3"]);
  assert.deepEqual([stdout, exitCode], ["said\n", 3]);
  await container.stop();
});

test("a second container on one port is refused, and no test reaches the wrong server", async () => {
  const first = await server(8000, "first").withWaitStrategy(Wait.forLogMessage("ready")).start();
  await assert.rejects(server(8000, "second").start(), /snug: port 8000\/tcp is already allocated/);
  await first.stop();
});

test("containers on a network find each other by alias, and wait for a health check", async () => {
  const network = await new Network().start();
  const start = (port, name) =>
    server(port, name)
      .withNetwork(network)
      .withNetworkAliases(name)
      .withHealthCheck({ test: ["CMD-SHELL", `wget -qO- localhost:${port}`], interval: 100, retries: 100 })
      .withWaitStrategy(Wait.forHealthCheck())
      .start();
  const [early, late] = [await start(8001, "early"), await start(8002, "late")];
  assert.equal((await early.exec(["wget", "-qO-", "late:8002"])).stdout, "late");
  const address = early.getIpAddress(network.getName());
  assert.equal((await late.exec(["wget", "-qO-", `${address}:8001`])).stdout, "early");
  await Promise.all([early.stop(), late.stop()]);
  await network.stop();
});

test("an image is built from a Dockerfile", async () => {
  writeFileSync("www/Dockerfile", 'FROM box\nCOPY index.html /tmp\nCMD ["httpd", "-f", "-h", "/tmp"]\n');
  const image = await GenericContainer.fromDockerfile("www").build();
  const container = await image.withExposedPorts(80).start();
  assert.equal(await pageOf(container, 80), "page\n");
  await container.stop();
});

test("a compose file is brought up", async () => {
  const web = { image: "box", command: "httpd -f -h /www", volumes: ["./www:/www"], ports: ["8080:80"], init: true };
  writeFileSync("compose.yaml", JSON.stringify({ services: { web } }));
  const environment = await new DockerComposeEnvironment(".", "compose.yaml").up();
  assert.equal(await pageOf(environment.getContainer("web-1"), 80), "page\n");
  await environment.down();
});
