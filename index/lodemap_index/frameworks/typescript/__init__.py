"""Frameworks for TypeScript and JavaScript."""

SIGNS = {
    "angular": "angular",
    "clients": (
        "fetch axios ky ofetch useFetch useLazyFetch swr HttpClient HttpService XMLHttpRequest"
        " ajax jQuery superagent supertest chaiHttp hono playwright puppeteer cy WebSocket"
        " EventSource react preact solid RootLayout"
    ),
    "express": "express",
    "hono": "hono",
    "nest": "nestjs",
    # The package's own name is too common a word.
    "next": (
        "NextConfig nextConfig NextRequest NextResponse NextApiRequest NextApiHandler NextPage"
        " RootLayout pageProps getServerSideProps getStaticProps generateMetadata"
        " *next.config.* *app/*route.[jt]s *app/*page.[jt]sx *pages/api/*"
    ),
    "props": "vue svelte defineProps defineModel",
}
