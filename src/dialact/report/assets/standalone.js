new Report(byId("report"), JSON.parse(byId("data").textContent)).draw();
